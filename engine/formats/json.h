// Reads JSON, as the YAML that it is. After the first failure every question has an empty answer,
// so a reader may go on to the end and check once.
#pragma once

#include "engine/base/error.h"

#include <yaml.h>

typedef struct JsonReader {
    const char *file;
    const char *what; // the kind of file, for errors
    Error *error;
    yaml_document_t document;
    bool failed;
} JsonReader;

// Returns the root, or NULL if the text is empty or is refused. Close the reader either way.
const yaml_node_t *json_open(JsonReader *reader, const char *text, int deepest);
// Returns whether nothing has failed.
bool json_close(JsonReader *reader);

Location json_location(const JsonReader *reader, const yaml_node_t *node);
// Returns false.
bool json_reject(JsonReader *reader, const yaml_node_t *node, const char *format, ...)
    PRINTF_LIKE(3, 4);

// These take NULL, or a node of another kind, and then give NULL or false.

const char *json_scalar(const yaml_node_t *node);
bool json_is_string(const yaml_node_t *node);
// NULL if the object lacks the key, or has null for it.
const yaml_node_t *json_member(JsonReader *reader, const yaml_node_t *object, const char *key);

// These reject a node of another kind.

const yaml_node_t *json_required(JsonReader *reader, const yaml_node_t *object, const char *key);
// NULL past the last, or if the list is NULL.
const yaml_node_t *json_item(JsonReader *reader, const yaml_node_t *list, uint32_t index);

#define each_json(node, reader, list)                                                              \
    for (const yaml_node_t *node, *node##_list = (list); node##_list; node##_list = NULL)          \
        for (uint32_t node##_index = 0; ((node) = json_item(reader, node##_list, node##_index));   \
             node##_index++)
