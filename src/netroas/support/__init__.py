"""What every part needs: the clock, money, errors, logs, secrets and translation."""
