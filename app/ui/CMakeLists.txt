foreach(folder widgets editor storage state scene views panels)
  add_subdirectory(${folder})
endforeach()

add_library(ui INTERFACE)
target_link_libraries(ui INTERFACE ui_panels)
