#pragma once
#include <avahi-client/client.h>
