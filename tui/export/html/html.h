// The .html export, which docs/html.md describes.
#pragma once

#include "tui/export/export.h"

extern const Exporter html_exporter;
