# shellcheck shell=bash disable=SC2154
# A Wine prefix of our own, and a Windows Python that works in it.

need_windows_python() {
    local python=$tools/windows-python
    need_conda windows-python --platform win-64 python=3.12 pip
    # Installed from Linux, pip lands where a Linux Python would look.
    if [ -d "$python/lib" ]; then
        mkdir -p "$python/Lib/site-packages"
        cp -R "$python/lib/python3.12/site-packages/." "$python/Lib/site-packages"
        rm -rf "${python:?}/lib"
    fi
    # Wine aborts in this module's queries; `platform` does without it.
    rm -f "$python/DLLs/_wmi.pyd"
    # Wine 8 lacks CopyFile2 too, and shutil has another way.
    if grep -q 'hasattr(_winapi, "CopyFile2")' "$python/Lib/shutil.py"; then
        sed -i 's/hasattr(_winapi, "CopyFile2")/False/' "$python/Lib/shutil.py"
    fi
}

# Starts Wine in build/wine, as Windows 10, until the script ends.
start_wine() {
    need_packages wine wine64
    need_windows_python
    export WINEPREFIX=$root/build/wine WINEDEBUG=-all LC_ALL=C.UTF-8
    # No installers for Mono and Gecko, no desktop menus, and no search for printers.
    export WINEDLLOVERRIDES='mscoree,mshtml=;winemenubuilder.exe=d;winspool.drv='
    unset DISPLAY WAYLAND_DISPLAY
    mkdir -p "$WINEPREFIX"
    # Wine's services hold the output of whatever starts them, so they must be up before a test reads a pipe.
    quietly wineserver -p || die "Wine is already running in $WINEPREFIX"
    trap 'wineserver -k' EXIT
    quietly wine wineboot
    quietly wine reg add 'HKCU\Software\Wine' /v Version /d win10 /f
    # Wine's desktop does the same, and pip would wait for ever on the child that started one. This keeps one open.
    local hold='import ctypes, time; ctypes.windll.user32.GetDesktopWindow(); print(flush=True); time.sleep(86400)'
    read -r -t 120 _ < <(: | wine "$tools/windows-python/python.exe" -c "$hold" 2>&1) ||
        die "the Windows Python does not start under Wine"
}
