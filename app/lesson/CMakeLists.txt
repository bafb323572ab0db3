warpwalk_library(lesson PACE cold
  SOURCES catalogue.cpp formula.cpp launch_file.cpp launch_file_writer.cpp teaching_reader.cpp toml_reader.cpp
          number_marks.cpp users_file.cpp value_table.cpp
  USES arrayfile trace tomlplusplus::tomlplusplus)
