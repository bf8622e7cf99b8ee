# shellcheck shell=bash disable=SC2154
# Builds the static libraries of the release programs, once, into the tool cache.
# RTS_CURL_SOURCE names an unpacked curl release to use in place of Debian's source package.

sources=$tools/sources

# Unpacks Debian's source package NAME into $sources/NAME, leaving the system's apt lists alone.
need_source() {
    [ ! -d "$sources/$1" ] || return 0
    need_packages dpkg-dev xz-utils
    local apt=$sources/apt work
    local options=(-o "Dir::Etc::SourceList=$apt/sources.list" -o "Dir::Etc::SourceParts=$apt/none"
        -o "Dir::State::Lists=$apt/lists" -o "Dir::Cache=$apt/cache" -o APT::Sandbox::User=root)
    mkdir -p "$apt/none" "$apt/lists/partial" "$apt/cache"
    quietly as_root apt-get update || true
    # shellcheck disable=SC2016
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Origin: Debian' 'Identifier: Packages' |
        sort -u >"$apt/sources.list"
    [ -s "$apt/sources.list" ] || die "no Debian repository is set up; unpack the source of $1 into $sources/$1"
    quietly apt-get "${options[@]}" update
    work=$(mktemp -d "$sources/unpack.XXXXXX")
    (cd "$work" && quietly apt-get "${options[@]}" source "$1")
    mv "$work/$1"-*/ "$sources/$1"
    rm -rf "$work"
}

need_cross_tools() {
    case $1 in
    linux)
        need_packages patchelf
        need_conda portable gcc_linux-64=14 sysroot_linux-64=2.17 libopenssl-static zlib
        ;;
    windows) need_packages gcc-mingw-w64-x86-64-win32 libz-mingw-w64-dev ;;
    esac
}

# Sets `prefix` and `cross` (CMake options) for linux or windows.
choose_system() {
    curl_source=${RTS_CURL_SOURCE:-$sources/curl}
    prefix=$tools/static-$1-$(cat "$curl_source/include/curl/curlver.h" "${BASH_SOURCE[0]}" | cksum | cut -d' ' -f1)
    cross=(-DCMAKE_BUILD_TYPE=Release "-DCMAKE_PREFIX_PATH=$prefix")
    case $1 in
    linux)
        local conda=$tools/portable
        cross+=("-DCMAKE_C_COMPILER=$conda/bin/x86_64-conda-linux-gnu-gcc" -DCMAKE_POSITION_INDEPENDENT_CODE=ON
            "-DZLIB_LIBRARY=$conda/lib/libz.a" "-DZLIB_INCLUDE_DIR=$conda/include"
            "-DOPENSSL_ROOT_DIR=$conda" -DOPENSSL_USE_STATIC_LIBS=ON)
        ;;
    windows)
        local mingw=/usr/x86_64-w64-mingw32
        cross+=(-DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc-win32
            -DCMAKE_RC_COMPILER=x86_64-w64-mingw32-windres
            "-DZLIB_LIBRARY=$mingw/lib/libz.a" "-DZLIB_INCLUDE_DIR=$mingw/include")
        ;;
    esac
}

# install_static SOURCE [CMAKE OPTION...]
install_static() {
    local work
    work=$(mktemp -d)
    quietly cmake -S "$1" -B "$work" "${cross[@]}" "-DCMAKE_INSTALL_PREFIX=$prefix" -DCMAKE_INSTALL_LIBDIR=lib \
        -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF "-DCMAKE_C_FLAGS=-ffunction-sections -fdata-sections" "${@:2}"
    quietly cmake --build "$work" --parallel "$jobs" --target install
    rm -rf "$work"
}

need_static_libraries() {
    local tls
    need_cross_tools "$1"
    need_source cjson
    need_source nghttp2
    need_source libzstd
    [ -n "${RTS_CURL_SOURCE:-}" ] || need_source curl
    choose_system "$1"
    [ ! -f "$prefix/.done" ] || return 0
    say "building cJSON, zstd, nghttp2 and curl for $1; this takes minutes, once"
    install_static "$sources/cjson" -DENABLE_CJSON_TEST=OFF -DENABLE_CUSTOM_COMPILER_FLAGS=OFF \
        -DENABLE_HIDDEN_SYMBOLS=ON -DENABLE_PUBLIC_SYMBOLS=OFF
    install_static "$sources/libzstd/build/cmake" -DZSTD_BUILD_PROGRAMS=OFF -DZSTD_BUILD_SHARED=OFF \
        -DZSTD_LEGACY_SUPPORT=OFF -DZSTD_MULTITHREAD_SUPPORT=OFF -DCMAKE_CXX_COMPILER_WORKS=ON
    install_static "$sources/nghttp2" -DENABLE_LIB_ONLY=ON -DENABLE_STATIC_LIB=ON -DENABLE_SHARED_LIB=OFF \
        -DENABLE_DOC=OFF -DBUILD_STATIC_LIBS=ON -DCMAKE_CXX_COMPILER_WORKS=ON
    case $1 in
    linux) tls=(-DCURL_USE_OPENSSL=ON -DCURL_CA_BUNDLE=none -DCURL_CA_PATH=none) ;;
    windows) tls=(-DCURL_USE_SCHANNEL=ON -DENABLE_UNICODE=ON) ;;
    esac
    install_static "$curl_source" -DBUILD_CURL_EXE=OFF -DHTTP_ONLY=ON -DCURL_USE_LIBSSH2=OFF -DCURL_USE_LIBPSL=OFF \
        -DUSE_LIBIDN2=OFF -DCURL_BROTLI=OFF -DCURL_ZSTD=OFF -DUSE_NGHTTP2=ON \
        "-DNGHTTP2_LIBRARY=$prefix/lib/libnghttp2.a" "-DNGHTTP2_INCLUDE_DIR=$prefix/include" \
        "-DCMAKE_C_FLAGS=-ffunction-sections -fdata-sections -DNGHTTP2_STATICLIB" "${tls[@]}"
    touch "$prefix/.done"
}
