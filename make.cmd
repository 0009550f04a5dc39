@echo off
rem `.\make run` and `.\make test`, for Windows. Like the Makefile, they set up all that they need, in .venv.
setlocal
cd /d "%~dp0"
set "BIN=.venv\Scripts"
if "%~1"=="run" goto run
if "%~1"=="test" goto test
echo Use .\make run or .\make test 1>&2
exit /b 2

:run
call :install . for-running
if errorlevel 1 exit /b 1
%BIN%\python app.py %ARGS%
exit /b %errorlevel%

:test
call :install ".[dev]" for-testing
if errorlevel 1 exit /b 1
%BIN%\python -m pytest -n 3 --dist worksteal %ARGS%
exit /b %errorlevel%

rem Installs the first argument. The second names a file that records which requirements were installed.
:install
if not exist %BIN%\pip.exe call :create
if not exist %BIN%\pip.exe exit /b 1
for %%f in (requirements.txt) do set "WANTED=%%~tf %%~zf"
for %%f in (pyproject.toml) do set "WANTED=%WANTED% %%~tf %%~zf"
set "INSTALLED="
if exist .venv\%2 set /p INSTALLED=<.venv\%2
if "%INSTALLED%"=="%WANTED%" exit /b 0
%BIN%\python -m pip install --editable %1
if errorlevel 1 exit /b 1
>.venv\%2 echo %WANTED%
exit /b 0

:create
if defined PYTHON goto check
rem The installer from python.org gives the command py, and others give python.
set "PYTHON=py"
py --version >nul 2>&1
if errorlevel 1 set "PYTHON=python"
:check
"%PYTHON%" -c "import sys; sys.exit(0 if sys.version_info >= (3, 11) else 1)"
if errorlevel 1 goto unsuitable
"%PYTHON%" -m venv .venv
exit /b
:unsuitable
echo glassloop needs Python 3.11 or later. Install it, or set PYTHON to the path of its python.exe. 1>&2
exit /b 1
