@echo off
rem Runs the tests, installing what they need first. Arguments go to pytest.
setlocal
cd /d "%~dp0.."
call scripts\setup.cmd dev
if errorlevel 1 exit /b 1
.venv\Scripts\python.exe -m pytest %*
exit /b %errorlevel%
