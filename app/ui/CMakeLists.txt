foreach(folder widgets editor storage state scene views panels)
  add_subdirectory(${folder})
endforeach()
