# Writes probe_ptx.cpp, which holds the compiled probe as a string. Both files are in the folder FOLDER.
file(READ "${FOLDER}/probe.ptx" ptx)
file(WRITE "${FOLDER}/probe_ptx.cpp"
     "#include \"gpu/instrument.hpp\"\nconst char* const warpwalk::gpu::kProbePtx = R\"ptx(${ptx})ptx\";\n")
