set(generated)
foreach(stem si/v1/si troupe/v1/control)
  set(outputs ${stem}.pb.cc ${stem}.pb.h ${stem}.grpc.pb.cc ${stem}.grpc.pb.h)
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=. --grpc_out=.
            --plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN} ${stem}.proto
    DEPENDS ${stem}.proto)
  list(APPEND generated ${outputs})
endforeach()

add_library(troupe_proto STATIC ${generated})
set_target_properties(troupe_proto PROPERTIES UNITY_BUILD OFF)
target_include_directories(troupe_proto SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(troupe_proto PUBLIC protobuf::libprotobuf PkgConfig::grpc)
