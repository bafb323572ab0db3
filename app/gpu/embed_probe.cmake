file(READ "${FOLDER}/probe.ptx" ptx)
file(WRITE "${FOLDER}/probe_ptx.cpp"
     "#include \"gpu/instrument.hpp\"\nconst char* const warpwalk::gpu::kProbePtx = R\"ptx(${ptx})ptx\";\n")
