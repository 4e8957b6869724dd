cmake_minimum_required(VERSION 3.25)
project(Hearth VERSION 0.1.0 LANGUAGES C ASM)

# A layer's folders x64 and arm64 hold what is written for one processor.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
    set(debian_architecture arm64)
    set(target arm64)
    set(other_target x64)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    set(debian_architecture amd64)
    set(target x64)
    set(other_target arm64)
else()
    message(FATAL_ERROR "Hearth runs on x86-64 and AArch64, not on ${CMAKE_SYSTEM_PROCESSOR}")
endif()

set(HEARTH_JDK "/usr/lib/jvm/java-17-openjdk-${debian_architecture}" CACHE PATH "The JDK whose jni.h the build uses")
set(HEARTH_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize")
option(HEARTH_CHECKS "Compile internal assertions in" OFF)
option(HEARTH_LTO "Link with lld and ThinLTO; needs clang" OFF)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Java's integers wrap, its floats never fuse, and heap words are read as several types.
add_compile_options(-O2 -g -Wall -Wextra -Werror -fwrapv -ffp-contract=off -fno-strict-aliasing -fno-math-errno)
if(debian_architecture STREQUAL arm64)
    add_compile_options(-fsigned-char)
endif()
add_compile_definitions(_GNU_SOURCE HEARTH_VERSION="${PROJECT_VERSION}" HEARTH_CHECKS=$<BOOL:${HEARTH_CHECKS}>)
include_directories(src)
include_directories(SYSTEM ${HEARTH_JDK}/include ${HEARTH_JDK}/include/linux)

if(HEARTH_LTO)
    add_compile_options($<$<COMPILE_LANGUAGE:C>:-flto=thin>)
    add_link_options(-flto=thin -fuse-ld=lld -Wl,--thinlto-cache-dir=${CMAKE_BINARY_DIR}/lto-cache)
endif()

if(HEARTH_SANITIZE)
    # The check of called functions reads a signature before their code, which generated code lacks.
    set(sanitize -fsanitize=${HEARTH_SANITIZE} -fno-sanitize=function -fno-sanitize-recover=all)
    add_compile_options(-O1 "$<$<COMPILE_LANGUAGE:C>:${sanitize}>")
    add_link_options(${sanitize})
endif()

# One library per layer, lowest first. Each may include only from those before it.
set(layers base classfile heap code runtime interpreter compiler jit cache explain jdk)
foreach(layer ${layers})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${layer}/*.c src/${layer}/*.S)
    list(FILTER sources EXCLUDE REGEX "/src/${layer}/([a-z]+/)?${other_target}/")
    add_library(${layer} STATIC ${sources})
endforeach()

set_source_files_properties(src/base/x64/hash_avx2.c PROPERTIES COMPILE_OPTIONS -mavx2)

file(GLOB page_parts src/explain/page.html src/explain/page.css src/explain/page.js)
set_source_files_properties(src/explain/page_files.S PROPERTIES OBJECT_DEPENDS "${page_parts}")

# The JDK's libraries bind to the VM by this file name and symbol version.
add_library(jvm SHARED)
foreach(layer ${layers})
    target_sources(jvm PRIVATE $<TARGET_OBJECTS:${layer}>)
endforeach()
find_library(LIBDEFLATE libdeflate.a REQUIRED) # Static, because each shared library adds to start-up.
target_link_libraries(base PUBLIC ${LIBDEFLATE})
target_link_options(jvm PRIVATE -Wl,--exclude-libs=libdeflate.a)
target_link_libraries(jvm PRIVATE ${LIBDEFLATE} m)
target_link_options(jvm PRIVATE -Wl,--build-id -Wl,--version-script=${CMAKE_SOURCE_DIR}/src/jdk/exports.map)
# In low memory, compiled code calls the VM directly. The linkers differ in how they take an address.
if(HEARTH_LTO OR CMAKE_SHARED_LINKER_FLAGS MATCHES "fuse-ld=lld")
    target_link_options(jvm PRIVATE -Wl,--image-base=0xc000000)
else()
    target_link_options(jvm PRIVATE -Wl,-Ttext-segment=0xc000000)
endif()
if(NOT HEARTH_SANITIZE) # A sanitizer leaves its own symbols to be found at run time.
    target_link_options(jvm PRIVATE -Wl,-z,defs)
endif()
set_target_properties(jvm PROPERTIES LIBRARY_OUTPUT_DIRECTORY lib/hearth)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/launcher/*.c)
add_executable(hearth ${sources})
target_link_libraries(hearth PRIVATE base)
set_target_properties(hearth PROPERTIES RUNTIME_OUTPUT_DIRECTORY bin)

install(TARGETS hearth RUNTIME DESTINATION bin)
install(TARGETS jvm LIBRARY DESTINATION lib/hearth)
install(FILES docs/hearth.1 DESTINATION share/man/man1)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/hearth)
install(DIRECTORY docs DESTINATION share/doc/hearth PATTERN hearth.1 EXCLUDE)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME hearth)
set(CPACK_PACKAGE_CONTACT "The Hearth authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Java virtual machine that starts warm and explains its compiler")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION java)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.36)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "openjdk-17-jre-headless | openjdk-21-jre-headless | openjdk-25-jre-headless, libcapstone4")
include(CPack)

add_subdirectory(tests)
