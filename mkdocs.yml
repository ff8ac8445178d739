site_name: wordvec
site_description: Train, query, evaluate and audit word embeddings, fast
strict: true
use_directory_urls: false
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Getting started: index.md
  - Guides:
      - words.md
      - classifying.md
      - recommending.md
      - graphs.md
      - documents.md
      - comparing.md
      - bias.md
      - gensim.md
      - fasttext.md
      - cluster.md
      - ecosystem.md
      - rust.md
  - Explanations:
      - tutorial.md
      - training.md
      - threads.md
      - counts.md
      - statistics.md
      - benchmarks.md
      - architecture.md
      - contributing.md
  - Reference:
      - Errors and extras: reference/index.md
      - Python:
          - reference/training.md
          - reference/vectors.md
          - reference/classifiers.md
          - reference/evaluate.md
          - reference/bias.md
          - reference/plot.md
      - cli.md
      - corpus.md
      - Queries and operations: vectors.md
      - Test sets and tasks: evaluation.md
      - formats.md

theme:
  name: material
  font: false
  features: [navigation.tabs, navigation.footer, content.code.copy, search.highlight]

markdown_extensions:
  - attr_list
  - mkdocs-click
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true, toc_depth: 3 }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            inherited_members: true
            filters: ["!^_"]
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            docstring_section_style: list
            show_bases: false
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_symbol_type_toc: true
