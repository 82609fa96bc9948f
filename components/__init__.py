"""Results in, Plotly figures or widgets out."""
