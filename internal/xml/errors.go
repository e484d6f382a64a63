package xml

// Error is why a document was refused. The numbers, names and messages are Expat's.
type Error int

// The errors.
const (
	ErrNoMemory Error = iota + 1
	ErrSyntax
	ErrNoElements
	ErrInvalidToken
	ErrUnclosedToken
	ErrPartialChar
	ErrTagMismatch
	ErrDuplicateAttribute
	ErrJunkAfterDocElement
	ErrParamEntityRef
	ErrUndefinedEntity
	ErrRecursiveEntityRef
	ErrAsyncEntity
	ErrBadCharRef
	ErrBinaryEntityRef
	ErrAttributeExternalEntityRef
	ErrMisplacedXMLPI
	ErrUnknownEncoding
	ErrIncorrectEncoding
	ErrUnclosedCDATASection
	ErrExternalEntityHandling
	ErrNotStandalone
	ErrUnexpectedState
	ErrEntityDeclaredInPE
	ErrFeatureRequiresXMLDTD
	ErrCantChangeFeatureOnceParsing
	ErrUnboundPrefix
	ErrUndeclaringPrefix
	ErrIncompletePE
	ErrXMLDecl
	ErrTextDecl
	ErrPublicID
	ErrSuspended
	ErrNotSuspended
	ErrAborted
	ErrFinished
	ErrSuspendPE
	ErrReservedPrefixXML
	ErrReservedPrefixXMLNS
	ErrReservedNamespaceURI
	ErrInvalidArgument
	ErrNoBuffer
	ErrAmplificationLimitBreach
	ErrNotStarted
)

// Errors describes each error, by its number.
var Errors = [...]struct{ Name, Message string }{
	ErrNoMemory:                     {"NO_MEMORY", "out of memory"},
	ErrSyntax:                       {"SYNTAX", "syntax error"},
	ErrNoElements:                   {"NO_ELEMENTS", "no element found"},
	ErrInvalidToken:                 {"INVALID_TOKEN", "not well-formed (invalid token)"},
	ErrUnclosedToken:                {"UNCLOSED_TOKEN", "unclosed token"},
	ErrPartialChar:                  {"PARTIAL_CHAR", "partial character"},
	ErrTagMismatch:                  {"TAG_MISMATCH", "mismatched tag"},
	ErrDuplicateAttribute:           {"DUPLICATE_ATTRIBUTE", "duplicate attribute"},
	ErrJunkAfterDocElement:          {"JUNK_AFTER_DOC_ELEMENT", "junk after document element"},
	ErrParamEntityRef:               {"PARAM_ENTITY_REF", "illegal parameter entity reference"},
	ErrUndefinedEntity:              {"UNDEFINED_ENTITY", "undefined entity"},
	ErrRecursiveEntityRef:           {"RECURSIVE_ENTITY_REF", "recursive entity reference"},
	ErrAsyncEntity:                  {"ASYNC_ENTITY", "asynchronous entity"},
	ErrBadCharRef:                   {"BAD_CHAR_REF", "reference to invalid character number"},
	ErrBinaryEntityRef:              {"BINARY_ENTITY_REF", "reference to binary entity"},
	ErrAttributeExternalEntityRef:   {"ATTRIBUTE_EXTERNAL_ENTITY_REF", "reference to external entity in attribute"},
	ErrMisplacedXMLPI:               {"MISPLACED_XML_PI", "XML or text declaration not at start of entity"},
	ErrUnknownEncoding:              {"UNKNOWN_ENCODING", "unknown encoding"},
	ErrIncorrectEncoding:            {"INCORRECT_ENCODING", "encoding specified in XML declaration is incorrect"},
	ErrUnclosedCDATASection:         {"UNCLOSED_CDATA_SECTION", "unclosed CDATA section"},
	ErrExternalEntityHandling:       {"EXTERNAL_ENTITY_HANDLING", "error in processing external entity reference"},
	ErrNotStandalone:                {"NOT_STANDALONE", "document is not standalone"},
	ErrUnexpectedState:              {"UNEXPECTED_STATE", "unexpected parser state - please send a bug report"},
	ErrEntityDeclaredInPE:           {"ENTITY_DECLARED_IN_PE", "entity declared in parameter entity"},
	ErrFeatureRequiresXMLDTD:        {"FEATURE_REQUIRES_XML_DTD", "requested feature requires XML_DTD support in Expat"},
	ErrCantChangeFeatureOnceParsing: {"CANT_CHANGE_FEATURE_ONCE_PARSING", "cannot change setting once parsing has begun"},
	ErrUnboundPrefix:                {"UNBOUND_PREFIX", "unbound prefix"},
	ErrUndeclaringPrefix:            {"UNDECLARING_PREFIX", "must not undeclare prefix"},
	ErrIncompletePE:                 {"INCOMPLETE_PE", "incomplete markup in parameter entity"},
	ErrXMLDecl:                      {"XML_DECL", "XML declaration not well-formed"},
	ErrTextDecl:                     {"TEXT_DECL", "text declaration not well-formed"},
	ErrPublicID:                     {"PUBLICID", "illegal character(s) in public id"},
	ErrSuspended:                    {"SUSPENDED", "parser suspended"},
	ErrNotSuspended:                 {"NOT_SUSPENDED", "parser not suspended"},
	ErrAborted:                      {"ABORTED", "parsing aborted"},
	ErrFinished:                     {"FINISHED", "parsing finished"},
	ErrSuspendPE:                    {"SUSPEND_PE", "cannot suspend in external parameter entity"},
	ErrReservedPrefixXML:            {"RESERVED_PREFIX_XML", "reserved prefix (xml) must not be undeclared or bound to another namespace name"},
	ErrReservedPrefixXMLNS:          {"RESERVED_PREFIX_XMLNS", "reserved prefix (xmlns) must not be declared or undeclared"},
	ErrReservedNamespaceURI:         {"RESERVED_NAMESPACE_URI", "prefix must not be bound to one of the reserved namespace names"},
	ErrInvalidArgument:              {"INVALID_ARGUMENT", "invalid argument"},
	ErrNoBuffer:                     {"NO_BUFFER", "a successful prior call to function XML_GetBuffer is required"},
	ErrAmplificationLimitBreach:     {"AMPLIFICATION_LIMIT_BREACH", "limit on input amplification factor (from DTD and entities) breached"},
	ErrNotStarted:                   {"NOT_STARTED", "parser not started"},
}

func (e Error) Error() string { return Errors[e].Message }
