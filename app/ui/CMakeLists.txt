foreach(folder widgets editor storage state scene closeup timeline views panels)
  add_subdirectory(${folder})
endforeach()
