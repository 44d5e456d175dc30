// Reads JSON, as the YAML that it is.
#pragma once

#include "engine/base/error.h"

#include <yaml.h>

// `what` names the kind of file, for errors. If this succeeds, the document is to be deleted.
bool json_load(yaml_document_t *document, const char *file, const char *text, int deepest,
               const char *what, Error *error);
Location json_location(const char *file, yaml_mark_t mark);

// These take NULL, or a node of another kind, and then give NULL or false.

const char *json_scalar(const yaml_node_t *node);
bool json_is_string(const yaml_node_t *node);
// NULL if the object lacks the key, or has null for it.
yaml_node_t *json_member(yaml_document_t *document, const yaml_node_t *object, const char *key);
// NULL past the last.
yaml_node_t *json_item(yaml_document_t *document, const yaml_node_t *list, uint32_t index);
