"""Names that must stay text in a page, a spreadsheet, R and LaTeX."""

HOSTILE = ["<script>", "=1+1", "a_b&c%", 'it\'s, "x"']
