site_name: mogstudio
hooks: [scripts/site_files.py]
use_directory_urls: false
theme:
  name: readthedocs
  highlightjs: false
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - Start here: README.md
  - docs/tutorial.md
  - How to:
      - docs/change-a-method.md
      - docs/publish.md
      - docs/teaching.md
      - docs/own-footage.md
      - datasets.md
  - The methods:
      - docs/methods.md
      - docs/paper.md
      - docs/scene-aware.md
      - docs/other-methods.md
      - docs/accuracy.md
      - docs/performance.md
  - Reference:
      - docs/reference/window.md
      - docs/reference/commands.md
      - docs/reference/parameters.md
      - docs/reference/inputs.md
      - docs/reference/files.md
      - docs/reference/scores.md
      - docs/reference/rules.md
      - docs/reference/python.md
      - docs/reference/glossary.md
  - The project:
      - CHANGELOG.md
      - docs/architecture.md
