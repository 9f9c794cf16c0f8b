@echo off
rem Makes .venv and installs what the studio needs. With "dev", also what the tests need.
setlocal
set "check=import sys; sys.exit(sys.hexversion not in range(0x30B0000, 0x4000000))"
for %%P in ("%~dp0..\.venv\Scripts\python.exe" python py) do (
  %%P -c "%check%" >nul 2>nul
  if not errorlevel 1 (
    set chosen=%%P
    goto install
  )
)
echo mogstudio needs Python 3.11 or later, from python.org. 1>&2
exit /b 1

:install
%chosen% "%~dp0install.py" %1
exit /b %errorlevel%
