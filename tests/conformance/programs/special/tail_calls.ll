; A guaranteed tail call that needs more room for arguments than its caller was given.
declare tailcc i64 @many(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64)

define tailcc i64 @few(i64 %a) {
  %result = tail call tailcc i64 @many(i64 %a, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8,
                                       i64 9, i64 10, i64 11, i64 12)
  ret i64 %result
}
