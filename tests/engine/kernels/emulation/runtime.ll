; As much of Numba's runtime as the kernels call. Memory is never reused.

@heap = internal global [1048576 x i8] zeroinitializer, align 64
@used = internal global i64 0

; The block starts with Numba's record: a count of references first, the data's address fourth.
define ptr @NRT_MemInfo_alloc_aligned(i64 %size, i32 %alignment) {
  %used = load i64, ptr @used
  %block = getelementptr i8, ptr @heap, i64 %used
  %padded = add i64 %size, 127
  %taken = and i64 %padded, -64
  %next = add i64 %used, %taken
  store i64 %next, ptr @used
  store i64 1, ptr %block
  %data = getelementptr i8, ptr %block, i64 64
  %field = getelementptr ptr, ptr %block, i64 3
  store ptr %data, ptr %field
  ret ptr %block
}

define void @NRT_MemInfo_call_dtor(ptr %block) {
  ret void
}
