warpwalk_library(replay_closeup BROWSER_PACE cold
  SOURCES array_form.cpp array_use.cpp block_accesses.cpp block_study.cpp landings.cpp product.cpp round_labels.cpp
          rounds.cpp variable_history.cpp worked_step.cpp
  USES replay)
