#!/usr/bin/env python3
"""Makes a Raspberry Pi's Sense HAT into a sensor. It needs the package sense-hat.

    Samples/Boards/sense-hat.py | shakematch run --stream -

For any other sensor that Python can read, change where the three numbers come from.
"""

import time

from sense_hat import SenseHat

hat = SenseHat()
print("time (s),x (g),y (g),z (g)")
while True:
    reading = hat.get_accelerometer_raw()
    # Unflushed, Python would hand over its lines only every few seconds.
    print(f"{time.monotonic():.4f},{reading['x']:.3f},{reading['y']:.3f},{reading['z']:.3f}", flush=True)
    time.sleep(0.01)
