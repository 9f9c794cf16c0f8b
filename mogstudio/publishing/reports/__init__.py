"""From an experiment to a results section: tables, statistics, figures and a page that shows them."""
