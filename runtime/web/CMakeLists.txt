# The page's files have a library of their own, so a change to them compiles nothing else.
if(TROUPE_WEB)
  find_program(NODE_PROGRAM node)
  find_program(NPM_PROGRAM npm)
  if(NOT NODE_PROGRAM OR NOT NPM_PROGRAM)
    message(FATAL_ERROR "The web page needs Node.js 18 or later and npm. Install them, or pass -DTROUPE_WEB=OFF.")
  endif()

  # The packages and a copy of the page sit in the build folder, which leaves the source tree alone.
  set(manifests ${PROJECT_SOURCE_DIR}/package.json ${PROJECT_SOURCE_DIR}/package-lock.json)
  add_custom_command(OUTPUT packages.stamp
    COMMAND ${CMAKE_COMMAND} -E copy ${manifests} .
    COMMAND ${NPM_PROGRAM} ci --omit=dev --ignore-scripts --prefer-offline --no-audit --no-fund --loglevel=error
    COMMAND ${CMAKE_COMMAND} -E touch packages.stamp
    DEPENDS ${manifests}
    COMMENT "Installing the web page's packages")

  file(GLOB_RECURSE page CONFIGURE_DEPENDS src/*)
  set(definition ${CMAKE_CURRENT_BINARY_DIR}/web_files.cpp)
  add_custom_command(OUTPUT ${definition}
    COMMAND ${CMAKE_COMMAND} -E rm -rf page
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR} page
    COMMAND ${CMAKE_COMMAND} -E chdir page ${NODE_PROGRAM} bundle.js ${definition}
    DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/packages.stamp bundle.js icon.svg index.html tsconfig.json ${page}
    COMMENT "Bundling the web page")
else()
  set(definition ${CMAKE_CURRENT_BINARY_DIR}/no_web_files.cpp)
  file(CONFIGURE OUTPUT ${definition} CONTENT [[
#include "runtime/web/web_files.hpp"
std::span<const troupe::WebFile> troupe::web_files() { return {}; }
]])
endif()

add_library(troupe_web_files STATIC ${definition})
set_target_properties(troupe_web_files PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
