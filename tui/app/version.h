// The Makefile reads the version from here too.
#pragma once

#define PASSWALK_VERSION "0.1.0"
