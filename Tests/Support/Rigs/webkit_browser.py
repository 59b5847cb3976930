"""webkit_browser.py FOLDER LANGUAGE SCRIPT: a bare WebKitGTK window for WebKitWebDriver to start.

Unlike MiniBrowser it can be as narrow as a phone, keeps its cache and storage in FOLDER, downloads without a dialog,
and runs SCRIPT before each page's own.
"""

import importlib
import sys
from pathlib import Path
from typing import Any

import gi

gi.require_version("Gtk", "3.0")
gi.require_version("WebKit2", "4.1")
Gtk, WebKit = (importlib.import_module(f"gi.repository.{name}") for name in ["Gtk", "WebKit2"])

AGENT = (
    "Mozilla/5.0 (iPhone; CPU iPhone OS 18_6 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) "
    "Version/18.6 Mobile/15E148 Safari/604.1"
)


def main(folder: Path, language: str, script: str) -> None:
    data = WebKit.WebsiteDataManager(
        base_data_directory=str(folder / "data"), base_cache_directory=str(folder / "cache")
    )
    context = WebKit.WebContext(website_data_manager=data)
    context.set_preferred_languages([language])
    context.set_automation_allowed(True)
    view = WebKit.WebView(web_context=context, is_controlled_by_automation=True)
    view.get_settings().set_user_agent(AGENT)
    view.get_settings().set_hardware_acceleration_policy(WebKit.HardwareAccelerationPolicy.NEVER)
    frames, moment = WebKit.UserContentInjectedFrames.TOP_FRAME, WebKit.UserScriptInjectionTime.START
    view.get_user_content_manager().add_script(WebKit.UserScript(script, frames, moment))

    def automate(_: Any, session: Any) -> None:
        information = WebKit.ApplicationInfo()
        information.set_name("phone")
        session.set_application_info(information)
        session.connect("create-web-view", lambda _: view)

    def save(download: Any, name: str) -> bool:
        (folder / "downloads").mkdir(exist_ok=True)
        download.set_destination((folder / "downloads" / name).as_uri())
        return True

    context.connect("automation-started", automate)
    context.connect("download-started", lambda _, download: download.connect("decide-destination", save))
    view.connect("close", lambda _: Gtk.main_quit())
    window = Gtk.Window(child=view, default_width=390, default_height=800)
    window.show_all()
    view.load_uri("about:blank")
    Gtk.main()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3])
