module github.com/taipan-py/taipan

go 1.26.0

require (
	github.com/dsnet/compress v0.0.1 // indirect
	github.com/klauspost/compress v1.20.5 // indirect
	golang.org/x/arch v0.33.0
	golang.org/x/crypto v0.60.0 // indirect
	golang.org/x/sys v0.50.0 // indirect
)
