warpwalk_library(ptx PACE cold
  SOURCES block_order.cpp debug_info.cpp debug_types.cpp dwarf.cpp function_plan.cpp fused_products.cpp lexer.cpp lower.cpp
          lower_accesses.cpp lower_barriers.cpp lower_calls.cpp lower_copies.cpp lower_instructions.cpp
          lower_matrices.cpp lower_print.cpp lower_shared.cpp lower_storage.cpp lower_subscripts.cpp module.cpp
          parser.cpp program_builder.cpp unset_variables.cpp
  USES trace)
