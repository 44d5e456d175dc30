// Runs Lua: calls, tables, sorting, patterns and errors.
#define LUA_CORE
#define LUA_LIB
#define ltable_c
#define lvm_c
#define lobject_c
#include "digest.h"

// clang-format off
#define SOURCE(name) </usr/share/cargo/registry/lua52-sys-0.1.2/lua/src/name.c>
// clang-format on
#include SOURCE(lapi)
#include SOURCE(lauxlib)
#include SOURCE(lbaselib)
#include SOURCE(lcode)
#include SOURCE(lctype)
#include SOURCE(ldebug)
#include SOURCE(ldo)
#include SOURCE(ldump)
#include SOURCE(lfunc)
#include SOURCE(lgc)
#include SOURCE(llex)
#include SOURCE(lmathlib)
#include SOURCE(lmem)
#include SOURCE(lobject)
#include SOURCE(lopcodes)
#include SOURCE(lparser)
// This file hashes addresses for the seed of strings, so each build's tables would collide in their
// own way.
#define luaS_hash(bytes, length, seed) 1
#include SOURCE(lstate)
#undef luaS_hash
#include SOURCE(lstring)
#include SOURCE(lstrlib)
#include SOURCE(ltable)
#include SOURCE(ltablib)
#include SOURCE(ltm)
#include SOURCE(lundump)
#include SOURCE(lvm)
#include SOURCE(lzio)

static const char script[] =
    "local function fibonacci(n) return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2) end "
    "local rows, state, lines = {}, 1, {} "
    "for i = 1, 2000 do "
    "    state = (state * 75 + 74) % 65537 "
    "    rows[i] = {name = ('row%x'):format(state), value = state / 7} "
    "end "
    "table.sort(rows, function (a, b) return a.value < b.value end) "
    "for i, row in ipairs(rows) do lines[i] = row.name .. '=' .. math.floor(row.value) end "
    "local text = table.concat(lines, ','):gsub('row([a-f]+)', string.upper) "
    "local _, message = pcall(function () return rows.none.field end) "
    "return text .. #message .. fibonacci(21)";

int main(void) {
    lua_State *state = luaL_newstate();
    luaL_requiref(state, "_G", luaopen_base, 1);
    luaL_requiref(state, "math", luaopen_math, 1);
    luaL_requiref(state, "string", luaopen_string, 1);
    luaL_requiref(state, "table", luaopen_table, 1);
    if (luaL_dostring(state, script))
        return 1;
    size_t length;
    const char *result = lua_tolstring(state, -1, &length);
    print_digest("result", result, length);
    lua_close(state);
    return 0;
}
