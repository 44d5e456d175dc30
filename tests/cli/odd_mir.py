"""MIR that llc reads, though it never writes it. tests/conformance/check_odd_input.py asks llc."""

import textwrap

RUN = "# RUN: llc -mtriple=x86_64--\n"
IR = "--- |\n  define void @f() { ret void }\n"
BODY = "bb.0:\n  %0:gr32 = MOV32ri 1\n  RET 0, %0\n"
KEYS = "name: f\nbody: |\n" + textwrap.indent(BODY, "  ")
QUOTED = '"' + BODY.replace("\n", "\\n") + '"'
TRACKED = "tracksRegLiveness: true\n"
FORK = "JCC_1 %bb.2, 4, implicit undef $eflags\n"
ARMS = FORK + "bb.1:\nRET 0\nbb.2:\nRET 0"
LOAD = "$eax = MOV32rm $rsi, 1, $noreg, 0, $noreg"


def body(text: str, keys: str = "") -> str:
    return f"{RUN}---\nname: f\n{keys}body: |\n{textwrap.indent(text, '  ')}\n...\n"


def line(text: str, keys: str = "") -> str:
    """With no keys, the text is on line 8."""
    return body(f"bb.0:\nliveins: $edi, $rsi\n%0:gr32 = COPY $edi\n{text}\nRET 0, %0", keys)


def files(*texts: str) -> list[str]:
    return [RUN + text for text in texts]


def bodies(*texts: str) -> list[str]:
    return list(map(body, texts))


def lines(*texts: str) -> list[str]:
    return list(map(line, texts))


# In each group the first is plain, and the rest mean the same.
SPELLINGS = [
    files("---\n" + KEYS,
          "...\n---\n" + KEYS,
          "...\n" + KEYS,
          "---\n" + KEYS + "...\n...\n",
          "---\n...\n---\n" + KEYS + "... # end\n---\n...\n",
          "%YAML 1.2\n--- !mir\n" + KEYS,
          "---\n" + textwrap.indent(KEYS, "  "),
          "---\nname: f\nbody: " + QUOTED + "\n",
          "--- {name: f, body: " + QUOTED + "}\n",
          "---\nname: f\nbody: '" + BODY.replace("\n", "\n\n  ") + "'\n",
          "---\n" + KEYS.replace("|", "|+ # kept"),
          "---\n" + KEYS.replace("|", "!!str\n |"),
          "---\n" + KEYS.replace("|", ">"),
          "---\n" + KEYS.replace("name:", '"name" :'),
          "---\nname: g\nbody: |\n  bb.0:\n    RET 0\n" + KEYS,
          "---\n" + KEYS.replace("ri 1", "ri 1 ; a\u2028b \x85 c")),
    files(IR + "...\n---\n" + KEYS, IR + "...\n" + KEYS, IR.replace("|", ">") + "---\n" + KEYS),
    [body("bb.0:\n%8 = MOV32ri 1\nRET 0, %8", f"registers: [{{id: {number}, class: gr32}}]\n")
     for number in ("8", "0x8", "010", "0b1000", "0o10")],
    [body(BODY, f"registers: {listed}\n")
     for listed in ("[{id: 0, class: gr32}]", "[{, id: 0,, class: gr32},, ]")],
    [body("bb.0:\nsuccessors: %bb.1\nJMP64r undef $rax\nbb.1:\nRET 0",
          f"jumpTable:\n  kind: block-address\n  entries: [{{id: {number}, blocks: ['{name}']}}]\n")
     for number, name in (("0", "%bb.1"), ("0x0", " %bb.01"))],
    lines("$eax = MOV32ri 7", "$eax = MOV32ri 7,", "$eax = MOV32ri 7 , ; seven"),
    lines(LOAD + " :: (load (s32))", LOAD + ", :: (load (s32))",
          LOAD.replace(", ", ",").replace("$noreg", "_") + "::(load (s32))"),
    lines("%1:gr32 = COPY %0\nNOOP",
          "%1:gr32 = COPY /* c */ %0 /* d */\nNOOP",
          "/* a */%1:gr32 /* b */= COPY /**/%0\nNOOP",
          '%1:gr32 = COPY %0 /* a; "b { */\nNOOP ; /* c',
          "%1:gr32 = COPY /* a\n b */%0\nNOOP",
          "%1:gr32 = COPY %0\n/* a\nbb.3:\nRET 0 */\nNOOP",
          "%1 : gr32=COPY%0;x\nNOOP"),
    lines("%1:gr8 = COPY %0.sub_8bit", "%1:gr8 = COPY %0 .sub_8bit", "%1:gr8 = COPY %0. sub_8bit"),
    lines("%1:gr32 = ADD32rr %0, %0, implicit-def $eflags",
          "%1:gr32, implicit-def $eflags = ADD32rr %0, %0",
          "%1:gr32 = ADD32rr implicit-def $eflags, %0, %0",
          "ADD32rr def %1:gr32, %0 ( tied-def 0 ), %0, implicit def $eflags"),
    lines("%1:gr32 = COPY %0, implicit $rsi", "%1:gr32 = COPY implicit $rsi, %0"),
    lines(*(f"CALL64r $rsi, {mask}, implicit $rsp, implicit $ssp"
            for mask in ("CustomRegMask($rbp,$rbx)", "CustomRegMask ( $rbx , $rbp )"))),
    lines("BUNDLE implicit-def $eax {\n$eax = MOV32ri 1\n}\nNOOP",
          "BUNDLE implicit-def $eax, {\n$eax = MOV32ri 1\n}\nNOOP",
          "BUNDLE implicit-def $eax { $eax = MOV32ri 1\n} NOOP"),
    bodies("bb.0 (align 16):\nliveins: $edi\nRET 0, $edi",
           "bb.0(align 16): liveins : $edi\nRET 0, $edi",
           "bb.0 (align 16) : /* a */\nliveins:$edi /* b */\nRET 0, $edi"),
    bodies("bb.0:\nRET 0", "bb.0: RET 0", "bb.00 :\nsuccessors:\nliveins:\nRET 0"),
    bodies("bb.0:\nliveins: $rdi:0x1\nRET 0", "bb.0:\nliveins: $rdi : 1\nRET 0"),
    bodies("bb.0:\nsuccessors: %bb.1(0x80000000), %bb.2(0x00000000)\n" + ARMS,
           "bb.0:\nsuccessors : %bb.1 ( 3 ) , %bb.2\n" + ARMS),
    bodies(*(f"bb.0:\n{listed}JMP_1 target-flags(x86-got) %bb.2\nbb.1:\nRET 0\nbb.2:\nRET 0"
             for listed in ("successors: %bb.2\n", ""))),
    lines("NOOP implicit %0(tied-def 1), implicit-def %1:gr32"),
    lines(LOAD + " :: (load (s32) from `{ i32, i32 }* undef`)"),
    lines("CFI_INSTRUCTION register $rbp, $rbx"),
]

# The passes cannot work on these. Each has the line of its flaw, and the words for it.
FLAWED = [
    (line("$eax = COPY %1:gr32"), 8, "%1 is read here, but nothing defines it"),
    (line("$eax = COPY %1\n%1:gr32 = MOV32ri 1"), 8, "some path from the entry"),
    (line("%1.sub_8bit:gr32 = MOV8ri 1", TRACKED), 9, "some path from the entry"),
    (body(f"bb.0:\n{FORK}bb.1:\n%0:gr32 = MOV32ri 1\nbb.2:\nRET 0, %0"), 10, "some path"),
    (line("dead $eax = MOV32ri 1\n$ebx = COPY $eax"), 8, "$eax is marked dead"),
    (line("early-clobber %0:gr32 = MOV32rr %0", TRACKED), 9, "%0 is early-clobber"),
    (body("bb.0:\n%0:gr32 = PHI %0, %bb.0\nJMP_1 %bb.0", TRACKED), 7, "the entry block"),
    (body("bb.0:\n%0:gr32 = MOV32ri 1\n%1:gr32 = MOV32ri 2\n"
          "bb.1:\n%2:gr32 = PHI %0, %bb.0, %1, %bb.0\nRET 0, %2", TRACKED),
     10, "two different sources"),
    (body(f"bb.0:\nsuccessors: %bb.1\n{FORK}JMP64r undef $rax\nbb.1:\nRET 0\n"
          + BODY.replace("bb.0", "bb.2")), 7, "not among the successors"),
    (body(BODY + "NOOP", "failedISel: true\n"), 9, "only branches may follow"),
    (line("%1:gr32 = COPY 5"), 8, "a COPY has one result and one source"),
    (line("$noreg = IMPLICIT_DEF"), 8, "an IMPLICIT_DEF has one result"),
]

EMPTY = files("---\nname: f\n...\n", "---\nname: f\nbody: |\n...\n",
              "---\nname: f\nbody: |\n  ; nothing\n", IR + "...\n")

# llc refuses these, and so does passwalk.
REFUSED = [
    line("$eax = COPY %1:gr32", TRACKED),
    line("$eax = COPY %1:gr32", "tracksRegLiveness: yes\n"),
    line("dead $eax = MOV32ri 1\n$ebx = COPY $eax", TRACKED),
    line("%1:gr32 = COPY"),
    line("$eax = MOV32ri 7,,"),
    body("bb.0:\nRET 0\nNOOP"),
    body("bb.0:\nsuccessors: %bb.1\nJMP_1 %bb.2\nbb.1:\nRET 0\nbb.2:\nRET 0"),
    body("bb.0:\nJMP_1 %bb.2"),
]
