#!/bin/bash
# Runs libFuzzer, with the address sanitizer, on the parsers.
#
#   Tests/Fuzz/run.sh [SECONDS] [TARGET...]     by default 60 seconds each, and every Targets/TARGET.swift
#
# A target starts from the files in Seeds/TARGET/ and the words in Seeds/TARGET.dict, where those exist. What it
# learns stays in .build/fuzz/corpus/TARGET, and an input that fails is saved in .build/fuzz/failures.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "$0")/../.."

out=.build/fuzz
seconds=60
targets=()
for word in "$@"; do
    if [[ $word =~ ^[1-9][0-9]*$ ]]; then
        seconds=$word
    elif [[ -f Tests/Fuzz/Targets/$word.swift ]]; then
        targets+=("$word")
    else
        echo "There is no fuzz target '$word'. They are: $(basename -s .swift Tests/Fuzz/Targets/*.swift | xargs)." >&2
        exit 2
    fi
done
((${#targets[@]})) || mapfile -t targets < <(basename -s .swift Tests/Fuzz/Targets/*.swift)

swiftc=(swiftc -swift-version 6 -package-name shakematch -parse-as-library -O -wmo -g -I "$out")
swiftc+=("-sanitize=fuzzer,address")
for map in Sources/System/C/*/module.modulemap; do swiftc+=(-I "$(dirname "$map")"); done

# Where the sources of each of the package's modules are, and of those that the fuzz targets share.
declare -A folders=()
while read -r module folder; do folders[$module]=$folder; done < <(
    swift package dump-package | jq -r '.targets[] | "\(.name) \(.path)"'
    for folder in Tests/Fuzz/*/; do echo "$(basename "$folder") $folder"; done
)

# The modules that these files import, of those above.
imports() {
    sed -nE 's/^(@[a-zA-Z_]+ |[a-z]+ )*import ([A-Za-z]+)$/\2/p' "$@" | sort -u | while read -r module; do
        [[ -z ${folders[$module]:-} ]] || echo "$module"
    done
}

# Builds a module after those that it imports, unless it is up to date, and adds it to `objects` and `flags`.
prepare() {
    local module=$1 folder=${folders[$1]} library sources import
    [[ -z ${prepared[$module]:-} ]] || return 0
    prepared[$module]=yes
    if [[ -f $folder/module.modulemap ]]; then
        library=$(sed -nE "s/.*cLibrary.\"${module#CShake}\",.* pkgConfig: \"([^\"]+)\".*/\1/p" Package.swift)
        [[ -z $library ]] ||
            mapfile -t -O "${#flags[@]}" flags < <(pkg-config --cflags-only-I --libs "$library" | xargs -n 1)
        return
    fi
    mapfile -t sources < <(find "$folder" -name '*.swift')
    for import in $(imports "${sources[@]}"); do prepare "$import"; done
    if is_stale "$out/$module.o" "$folder" "${objects[@]}"; then
        echo "Building $module"
        "${swiftc[@]}" "${flags[@]}" -module-name "$module" -emit-module -emit-module-path "$out/$module.swiftmodule" \
            -c -o "$out/$module.o" "${sources[@]}"
        touch "$out/$module.o" # the compiler leaves an unchanged file alone
    fi
    objects+=("$out/$module.o")
}

is_stale() {
    [[ ! -f $1 || -n $(find "${@:2}" -newer "$1" -print -quit) ]]
}

mkdir -p "$out/bin" "$out/failures"
failed=()
for target in "${targets[@]}"; do
    declare -A prepared=()
    objects=() flags=()
    source=Tests/Fuzz/Targets/$target.swift
    for module in $(imports "$source"); do prepare "$module"; done
    if is_stale "$out/bin/$target" "$source" "${objects[@]}"; then
        "${swiftc[@]}" "${flags[@]}" -use-ld=lld -module-name Fuzz -o "$out/bin/$target" "$source" "${objects[@]}"
    fi

    mkdir -p "$out/corpus/$target"
    arguments=("$out/corpus/$target" "-max_total_time=$seconds" -timeout=10 "-artifact_prefix=$out/failures/$target-")
    [[ ! -d Tests/Fuzz/Seeds/$target ]] || arguments+=("Tests/Fuzz/Seeds/$target")
    [[ ! -f Tests/Fuzz/Seeds/$target.dict ]] || arguments+=("-dict=Tests/Fuzz/Seeds/$target.dict")
    # Swift's own crash handler would spend minutes on a backtrace.
    if SWIFT_BACKTRACE=enable=no "$out/bin/$target" "${arguments[@]}" >"$out/$target.log" 2>&1; then
        echo "$target: $(grep '^Done' "$out/$target.log"), no failure"
    else
        tail -n 40 "$out/$target.log"
        failed+=("$target")
    fi
done
if ((${#failed[@]})); then
    echo "Failed: ${failed[*]}. Repeat with $out/bin/TARGET $out/failures/FILE." >&2
    exit 1
fi
