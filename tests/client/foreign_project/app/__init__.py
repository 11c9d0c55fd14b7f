"""The package of another project, which has the name of the server's."""

NAME = "not Parlour"
