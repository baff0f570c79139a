"""What the CPU that Numba compiles for can do."""

from llvmlite import binding as llvm
from numba.core import codegen, config

_BYTE_DOT_PRODUCT = """
declare i32 @llvm.vector.reduce.add.v16i32(<16 x i32>)
define i32 @dot(<16 x i8> %a, <16 x i8> %b) {
  %x = sext <16 x i8> %a to <16 x i32>
  %y = sext <16 x i8> %b to <16 x i32>
  %products = mul <16 x i32> %x, %y
  %sum = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %products)
  ret i32 %sum
}
"""


def target_features() -> set[str]:
    """The host's features, unless NUMBA_CPU_NAME or NUMBA_CPU_FEATURES name another target."""
    flags = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
    features = {flag[1:] for flag in flags.split(",") if flag.startswith("+")}
    triple = llvm.get_process_triple()
    if triple.startswith(("aarch64", "arm64")):
        # LLVM does not list Arm's dot product among a host's features, so see if it would use it.
        cpu = config.CPU_NAME or llvm.get_host_cpu_name()
        codegen.initialize_llvm()
        machine = llvm.Target.from_triple(triple).create_target_machine(cpu=cpu, features=flags)
        if "sdot" in machine.emit_assembly(llvm.parse_assembly(_BYTE_DOT_PRODUCT)):
            features |= {"neon", "dotprod"}
    return features
