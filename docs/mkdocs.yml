# The settings of the site. scripts/site adds the list of pages.
site_name: Loam
site_url: !ENV SITE_URL
docs_dir: pages
exclude_docs: docs/mkdocs.yml
theme:
  name: material
  font: false
  logo: docs/images/icon.png
  favicon: docs/images/icon.png
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default, primary: brown }
    - { media: "(prefers-color-scheme: dark)", scheme: slate, primary: brown }
  features: [content.code.copy, navigation.tabs, search.highlight]
plugins: [search]
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true }
validation:
  omitted_files: warn
  anchors: warn
  unrecognized_links: warn
