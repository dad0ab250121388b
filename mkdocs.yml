site_name: Coterie
hooks: [docs/hooks.py]
watch: [README.md, CHANGELOG.md, benchmarks, src]

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections, navigation.footer, search.highlight]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 4}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_section_style: list
            docstring_options: {warn_missing_types: false}
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_root_heading: true
            show_root_full_path: false
            show_source: false

nav:
  - Home: README.md
  - docs/cookbook.md
  - Guides:
      - docs/select.md
      - docs/teams.md
      - docs/match.md
      - docs/detect.md
      - docs/results.md
      - docs/cluster.md
  - Comparisons:
      - docs/alternatives.md
      - docs/benchmarks.md
  - Reference:
      - docs/reference.md
      - docs/commands.md
      - docs/formats.md
      - docs/detector-formats.md
      - docs/limits.md
  - Development:
      - docs/how-it-works.md
      - docs/extending.md
      - CHANGELOG.md
not_in_nav: benchmarks/

validation:
  omitted_files: warn
  anchors: warn
  unrecognized_links: warn
