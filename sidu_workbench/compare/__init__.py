"""Compare: heatmaps side by side over the rationales, with live metrics."""
