@echo off
rem Starts flickref on Windows. It finds a Python, and run.py does the rest.
setlocal
title flickref
if not exist "%~dp0run.py" goto zipped

rem With no Python installed, "python" is a stub that fails and points to the Store.
set "FOUND=py -3"
call %FOUND% -c "import sys; sys.exit(sys.hexversion // 0x030B0000 == 0)" >nul 2>nul
if "%errorlevel%"=="0" goto start
set "FOUND=python"
call %FOUND% -c "import sys; sys.exit(sys.hexversion // 0x030B0000 == 0)" >nul 2>nul
if "%errorlevel%"=="0" goto start
echo flickref needs Python 3.11 or later. Get the "Windows installer (64-bit)" from
echo python.org/downloads/windows, run it, and start flickref again.
goto failed

:zipped
echo This file is still inside the ZIP. Right-click the ZIP, choose Extract All, and start flickref from the new folder.
goto failed

:start
call %FOUND% "%~dp0run.py" %*
if "%errorlevel%"=="0" exit /b 0

:failed
pause
exit /b 1
