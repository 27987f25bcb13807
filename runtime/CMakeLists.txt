# The layers of the runtime, from the bottom up. Each folder is one layer, one library and one translation unit. A layer
# may include what it uses, and what that uses in turn, but actors only if it names them. tests/includes/check_includes.py
# reads the rules from this file.

# troupe_layer(FOLDER [USES LAYER...] [LIBRARIES LIBRARY...]) defines troupe_FOLDER, with _ for each /.
function(troupe_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;LIBRARIES")
  string(REPLACE / _ target troupe_${folder})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${target} STATIC ${sources})
  troupe_group_by_folder(${target})
  target_link_libraries(${target} PUBLIC troupe_messages ${layer_LIBRARIES})
  foreach(used IN LISTS layer_USES)
    string(REPLACE / _ used_target troupe_${used})
    if(NOT TARGET ${used_target})
      message(FATAL_ERROR "runtime/${folder} uses ${used}, which is not a layer below it")
    endif()
    target_link_libraries(${target} PUBLIC ${used_target})
  endforeach()
endfunction()

add_subdirectory(web)

troupe_layer(base LIBRARIES CURL::libcurl ICU::uc PkgConfig::rapidjson spdlog::spdlog)
troupe_layer(base/csv USES base LIBRARIES absl::cleanup ZLIB::ZLIB ${CSV_LIBRARY})
troupe_layer(base/tls USES base LIBRARIES OpenSSL::SSL)
troupe_layer(config USES base
  LIBRARIES nlohmann_json::nlohmann_json OpenSSL::Crypto PkgConfig::deflate yaml-cpp ZLIB::ZLIB)
troupe_layer(wording USES config)
troupe_layer(submissions USES config LIBRARIES troupe_proto)
troupe_layer(ldap USES submissions LIBRARIES absl::cleanup PkgConfig::ldap)
troupe_layer(records USES wording LIBRARIES PkgConfig::prometheus)
troupe_layer(history USES records LIBRARIES PostgreSQL::PostgreSQL ${SOCI_LIBRARIES} Threads::Threads)
troupe_layer(engine USES actors records submissions)
troupe_layer(health USES engine)

troupe_layer(grpc/codec USES submissions)
troupe_layer(grpc USES base/tls engine grpc/codec LIBRARIES ${GRPC_REFLECTION_LIBRARY})
troupe_layer(http USES base/tls LIBRARIES Boost::headers PkgConfig::deflate)
troupe_layer(rest USES health http)
troupe_layer(rest/yunikorn USES rest)
troupe_layer(rest/troupe USES rest)
troupe_layer(rest/events USES rest)
troupe_layer(rest/history USES history rest)
troupe_layer(rest/metrics USES history rest)
troupe_layer(web USES rest LIBRARIES troupe_web_files)

troupe_layer(kubernetes/api USES base
  LIBRARIES absl::cleanup nlohmann_json::nlohmann_json simdjson::simdjson Threads::Threads yaml-cpp)
troupe_layer(kubernetes/objects USES kubernetes/api submissions LIBRARIES ZLIB::ZLIB)
troupe_layer(kubernetes/volumes USES kubernetes/objects)
troupe_layer(kubernetes/devices USES kubernetes/objects LIBRARIES protobuf::libprotobuf)
troupe_layer(kubernetes/shim USES actors engine kubernetes/devices kubernetes/volumes)
troupe_layer(kubernetes/config_maps USES engine kubernetes/objects)
troupe_layer(kubernetes/watches USES kubernetes/config_maps kubernetes/shim)
troupe_layer(kubernetes/election USES kubernetes/objects)
troupe_layer(kubernetes/access USES http kubernetes/objects)
troupe_layer(kubernetes/admission USES kubernetes/config_maps)

troupe_layer(client/cluster USES kubernetes/api)
troupe_layer(what_if USES kubernetes/shim)
troupe_layer(shadow USES kubernetes/watches what_if)
troupe_layer(rest/what_if USES rest what_if)
troupe_layer(rest/shadow USES rest shadow)

troupe_layer(client/acts USES client/cluster kubernetes/objects)
troupe_layer(client USES base/csv base/tls client/cluster wording)
troupe_layer(simulator USES base/csv engine)
troupe_layer(demo USES grpc)
troupe_layer(commands
  USES client/acts demo kubernetes/access kubernetes/admission kubernetes/election kubernetes/watches ldap
    rest/events rest/history rest/metrics rest/shadow rest/troupe rest/what_if rest/yunikorn web)
troupe_layer(commands/flags USES client commands simulator LIBRARIES CLI11::CLI11)

foreach(target troupe_client troupe_kubernetes_config_maps troupe_commands_flags)
  target_compile_definitions(${target} PRIVATE TROUPE_VERSION="${PROJECT_VERSION}")
endforeach()
