"""What several test modules share. No test lives here."""
