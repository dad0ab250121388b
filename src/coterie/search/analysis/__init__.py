"""Beyond one answer: runners-up, the rules that clash, and what each chosen item brings."""
