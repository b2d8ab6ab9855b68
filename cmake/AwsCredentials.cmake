# The program that looks up AWS credentials. Its libcrypto is that of libraries.so.

add_executable(shunt_aws_credentials src/vfs/s3/worker/main.cc src/vfs/s3/worker/endpoints.cc)
target_include_directories(shunt_aws_credentials PRIVATE src)
shunt_archives(aws_archives aws-c-auth aws-c-http aws-c-compression aws-c-io aws-c-cal
  aws-c-sdkutils aws-c-common s2n)
target_link_libraries(shunt_aws_credentials PRIVATE ${aws_archives} shunt_libraries pthread dl m)
target_link_options(shunt_aws_credentials PRIVATE
  -static-libstdc++ -static-libgcc LINKER:--gc-sections)
set_target_properties(shunt_aws_credentials PROPERTIES OUTPUT_NAME aws-credentials
  RUNTIME_OUTPUT_DIRECTORY "${SHUNT_WORKER_DIR}" INSTALL_RPATH "$ORIGIN" BUILD_WITH_INSTALL_RPATH ON)
add_dependencies(shunt_core shunt_aws_credentials)
