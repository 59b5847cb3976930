// Makes an Arduino or an ESP32 with an MPU6050 on its I2C pins into a sensor:
//
//     shakematch run --stream /dev/ttyACM0
//
// For another chip, change the constants and readAxis().
#include <Wire.h>

const uint8_t CHIP = 0x68;
const uint8_t POWER = 0x6B;
const uint8_t RANGE = 0x1C;
const uint8_t READINGS = 0x3B;
const uint8_t RANGE_8_G = 0x10;
const float COUNTS_PER_G = 4096;

void set(uint8_t address, uint8_t value) {
  Wire.beginTransmission(CHIP);
  Wire.write(address);
  Wire.write(value);
  Wire.endTransmission();
}

float readAxis() {
  uint8_t high = Wire.read();
  uint8_t low = Wire.read();
  return (int16_t)(high << 8 | low) / COUNTS_PER_G;
}

void setup() {
  Serial.begin(115200);
  Wire.begin();
  set(POWER, 0);  // Wakes the chip.
  set(RANGE, RANGE_8_G);
}

// Prints the time in milliseconds, then x, y and z. It needs no header, so shakematch may start at any moment.
void loop() {
  Wire.beginTransmission(CHIP);
  Wire.write(READINGS);
  Wire.endTransmission(false);
  if (Wire.requestFrom(CHIP, (uint8_t)6) == 6) {
    Serial.print(millis());
    for (int axis = 0; axis < 3; axis++) {
      Serial.print(',');
      Serial.print(readAxis(), 3);
    }
    Serial.println();
  }
  delay(10);
}
