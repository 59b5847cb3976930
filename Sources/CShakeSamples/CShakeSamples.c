#include "CShakeSamples.h"

#pragma clang diagnostic ignored "-Wc23-extensions"

static const unsigned char aiko_profile[] = {
#embed "../../Samples/Profiles/aiko.json"
};
const shake_sample shake_sample_aiko_profile = {aiko_profile, sizeof aiko_profile};

static const unsigned char aiko_shake[] = {
#embed "../../Samples/Recordings/shake-aiko.csv"
};
const shake_sample shake_sample_aiko_shake = {aiko_shake, sizeof aiko_shake};

static const unsigned char ben_profile[] = {
#embed "../../Samples/Profiles/ben.json"
};
const shake_sample shake_sample_ben_profile = {ben_profile, sizeof ben_profile};

static const unsigned char ben_shake[] = {
#embed "../../Samples/Recordings/shake-ben.csv"
};
const shake_sample shake_sample_ben_shake = {ben_shake, sizeof ben_shake};
