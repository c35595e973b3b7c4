"""The commands of `contact-perception`, one a module."""
