; Names that need care, and a PHI in a landing pad.
declare i32 @source(i32)
declare i32 @__gxx_personality_v0(...)

define i32 @"odd name: \22x\22"(i32 %a) personality i32 (...)* @__gxx_personality_v0 {
"first.block":
  %b = invoke i32 @source(i32 %a) to label %"a,b" unwind label %"pad-1$"
"a,b":
  %c = invoke i32 @source(i32 %b) to label %"with space (and more)" unwind label %"pad-1$"
"with space (and more)":
  %e = invoke i32 @source(i32 %c) to label %"quote\22d; too" unwind label %"pad-1$"
"quote\22d; too":
  ret i32 %e
"pad-1$":
  %d = phi i32 [ %a, %"first.block" ], [ %b, %"a,b" ], [ %c, %"with space (and more)" ]
  %caught = landingpad { i8*, i32 } catch i8* null
  ret i32 %d
}
