"""What every part needs: errors, files, reports and the way a long call runs."""
