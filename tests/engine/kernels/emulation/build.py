"""Compiles recorded kernel calls for another CPU. Run it as a module, with a target triple.

This takes a process of its own, because Numba fixes its target once. Nothing compiled runs here.
It reads `calls.pickle` from the working directory and leaves the linker's inputs there.
"""

import pickle
import sys
from pathlib import Path

import llvmlite.binding as llvm
import numba
import numpy as np

NULL = ("ptr", "null")
PROGRAM = """
@memory = external global i8
{declarations}
define void @main() {{
  %result = alloca ptr
  %exception = alloca ptr
  {statements}
  ret void
}}
"""
MEMORY = """
.data
.globl memory, report_size
.set report_size, {report_size}
.balign 64
memory: .incbin "memory.bin"
"""


def place(array: np.ndarray, memory: bytearray) -> list[tuple[str, object]]:
    """Append an array to the memory image, and give the fields in which Numba passes it."""
    memory.extend(bytes(-len(memory) % 64))
    data = ("ptr", f"getelementptr (i8, ptr @memory, i64 {len(memory)})")
    memory.extend(array.tobytes())
    counts = [("i64", count) for count in (array.size, array.itemsize)]
    layout = [("i64", count) for count in (*array.shape, *array.strides)]
    return [NULL, NULL, *counts, data, *layout]


def main(triple: str) -> None:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    llvm.get_process_triple = llvm.get_default_triple = lambda: triple
    from engine.kernels import loops  # Numba asks for the triple during this import.

    calls = pickle.loads(Path("calls.pickle").read_bytes())
    # The report opens the memory image: a marker, then each call's last argument, its scores.
    memory = bytearray(b"REPORT")
    outputs = [place(arguments[-1], memory) for _, arguments in calls]
    report_size = len(memory)

    declarations, statements = {}, []
    for (name, arguments), output in zip(calls, outputs, strict=True):
        fields = [("ptr", "%result"), ("ptr", "%exception")]
        for argument in arguments[:-1]:
            fields += [NULL] if argument is None else place(argument, memory)
        fields += output

        kernel, signature = getattr(loops, name), tuple(map(numba.typeof, arguments))
        kernel.compile(signature)
        compiled = kernel.overloads[signature]
        callee = f'i32 @"{compiled.fndesc.llvm_func_name}"'
        if callee not in declarations:
            stem = f"{name}-{kernel.signatures.index(signature)}"
            Path(f"{stem}.o").write_bytes(compiled.library._get_compiled_object())
            if loops.VARIANT.name == "avx-vnni":
                # Bochs has no CPU with the VEX form of `vpdpbusd`. This copy differs in that alone.
                Path(f"{stem}.s").write_text(compiled.library.get_asm_str().replace("{vex}", ""))
            declarations[callee] = f"declare {callee}({', '.join(kind for kind, _ in fields)})"
        statements.append(f"call {callee}({', '.join(f'{kind} {it}' for kind, it in fields)})")

    program = Path(__file__).with_name("runtime.ll").read_text() + PROGRAM.format(
        declarations="\n".join(declarations.values()), statements="\n".join(statements)
    )
    machine = llvm.Target.from_triple(triple).create_target_machine(opt=0, codemodel="small")
    Path("main.o").write_bytes(machine.emit_object(llvm.parse_assembly(program)))
    Path("memory.bin").write_bytes(memory)
    Path("memory.inc").write_text(MEMORY.format(report_size=report_size))
    Path("variant.txt").write_text(loops.VARIANT.name)


if __name__ == "__main__":
    main(sys.argv[1])
