"""Results for people: terminal, HTML and Allure."""
