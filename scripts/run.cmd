@echo off
rem Starts the studio, installing it first if need be. Arguments go to the mogstudio command.
call "%~dp0setup.cmd"
if errorlevel 1 exit /b 1
if "%~1"=="" (
  start "" "%~dp0..\.venv\Scripts\mogstudio-window.exe"
  exit /b 0
)
"%~dp0..\.venv\Scripts\mogstudio.exe" %*
exit /b %errorlevel%
