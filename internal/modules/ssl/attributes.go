package ssl

import (
	"cmp"
	"crypto/tls"
	"os"

	"github.com/taipan-py/taipan/internal/object"
	"github.com/taipan-py/taipan/internal/oscall"
)

// This file has the attributes of a context.

func refuseDeletion(t *Thread, v Value) error {
	if v.IsZero() {
		return t.Raise(object.AttributeError, "cannot delete attribute")
	}
	return nil
}

func toInt(t *Thread, v Value) (int, error) {
	if err := refuseDeletion(t, v); err != nil {
		return 0, err
	}
	return t.AsInt(v)
}

func toBool(t *Thread, v Value) (bool, error) {
	if err := refuseDeletion(t, v); err != nil {
		return false, err
	}
	return t.Truth(v)
}

func toBits(t *Thread, v Value) (uint64, error) {
	if err := refuseDeletion(t, v); err != nil {
		return 0, err
	}
	v, err := t.Index(v)
	switch {
	case err != nil:
		return 0, err
	case v.IntSign() < 0:
		return 0, t.Raise(object.ValueError, "Cannot convert negative int")
	case !v.BigInt().IsUint64():
		return 0, t.Raise(object.OverflowError, "Python int too large to convert to C uint64_t")
	}
	return v.BigInt().Uint64(), nil
}

//taipan:get contextType.protocol
func (c *context) protocol() int { return c.settings.Load().protocol }

//taipan:get contextType.security_level
func (c *context) securityLevel() int { return c.settings.Load().level }

//taipan:get contextType.check_hostname
func (c *context) checkHostname() bool { return c.settings.Load().checkHostname }

//taipan:set contextType.check_hostname
func (c *context) setCheckHostname(t *Thread, v Value) error {
	on, err := toBool(t, v)
	if err == nil {
		c.change(func(s *settings) {
			if s.checkHostname = on; on && s.verifyMode == certNone {
				s.verifyMode = certRequired
			}
		})
	}
	return err
}

//taipan:get contextType.verify_mode
func (c *context) verifyMode() int { return c.settings.Load().verifyMode }

//taipan:set contextType.verify_mode
func (c *context) setVerifyMode(t *Thread, v Value) error {
	mode, err := toInt(t, v)
	if err != nil {
		return err
	}
	if mode < certNone || mode > certRequired {
		return t.Raise(object.ValueError, "invalid value for verify_mode")
	}
	var refused bool
	c.change(func(s *settings) {
		if refused = mode == certNone && s.checkHostname; !refused {
			s.verifyMode = mode
		}
	})
	if refused {
		return t.Raise(object.ValueError, "Cannot set verify_mode to CERT_NONE when check_hostname is enabled.")
	}
	return nil
}

//taipan:get contextType.verify_flags
func (c *context) verifyFlags() uint64 { return c.settings.Load().verifyFlags }

//taipan:set contextType.verify_flags
func (c *context) setVerifyFlags(t *Thread, v Value) error {
	flags, err := toBits(t, v)
	if err == nil {
		c.change(func(s *settings) { s.verifyFlags = flags })
	}
	return err
}

//taipan:get contextType._host_flags
func (c *context) hostFlags() uint64 { return c.settings.Load().hostFlags }

//taipan:set contextType._host_flags
func (c *context) setHostFlags(t *Thread, v Value) error {
	flags, err := toBits(t, v)
	if err == nil {
		c.change(func(s *settings) { s.hostFlags = flags })
	}
	return err
}

//taipan:get contextType.options
func (c *context) options() uint64 { return c.settings.Load().options }

//taipan:set contextType.options
func (c *context) setOptions(t *Thread, v Value) error {
	options, err := toBits(t, v)
	if err == nil && options&^c.options()&(optionNoSSL3|optionNoTLS10|optionNoTLS11|optionNoTLS12|optionNoTLS13) != 0 {
		err = t.Warn(object.DeprecationWarning, 2, "ssl.OP_NO_SSL*/ssl.OP_NO_TLS* options are deprecated")
	}
	if err == nil {
		c.change(func(s *settings) { s.options = options })
	}
	return err
}

// toVersion checks a bound on versions, which may be lowestVersion or highestVersion.
func (c *context) toVersion(t *Thread, v Value) (int, error) {
	version, err := toInt(t, v)
	switch {
	case err != nil:
		return 0, err
	case c.settings.Load().hasOneVersion():
		return 0, t.Raise(object.ValueError, "The context's protocol doesn't support modification of highest and lowest version.")
	case version >= versionSSL3 && version <= tls.VersionTLS11:
		return version, t.Warn(object.DeprecationWarning, 2, "ssl.TLSVersion.%s is deprecated", [...]string{"SSLv3", "TLSv1", "TLSv1_1"}[version-versionSSL3])
	case version == tls.VersionTLS12, version == tls.VersionTLS13, version == lowestVersion, version == highestVersion:
		return version, nil
	}
	return 0, t.Raise(object.ValueError, "Unsupported TLS/SSL version 0x%x", version)
}

//taipan:get contextType.minimum_version
func (c *context) minimumVersion() int { return cmp.Or(c.settings.Load().minimum, lowestVersion) }

//taipan:set contextType.minimum_version
func (c *context) setMinimumVersion(t *Thread, v Value) error {
	version, err := c.toVersion(t, v)
	if version == highestVersion {
		version = tls.VersionTLS13
	}
	if err == nil {
		c.change(func(s *settings) { s.minimum = max(version, 0) })
	}
	return err
}

//taipan:get contextType.maximum_version
func (c *context) maximumVersion() int { return cmp.Or(c.settings.Load().maximum, highestVersion) }

//taipan:set contextType.maximum_version
func (c *context) setMaximumVersion(t *Thread, v Value) error {
	version, err := c.toVersion(t, v)
	if version == lowestVersion {
		version = tls.VersionTLS10
	}
	if err == nil {
		c.change(func(s *settings) { s.maximum = max(version, 0) })
	}
	return err
}

// How many session tickets a server may send. It sends one unless this is zero.
//
//taipan:get contextType.num_tickets
func (c *context) tickets() int { return c.settings.Load().tickets }

//taipan:set contextType.num_tickets
func (c *context) setTickets(t *Thread, v Value) error {
	n, err := toInt(t, v)
	switch {
	case err != nil:
		return err
	case n < 0:
		return t.Raise(object.ValueError, "value must be non-negative")
	case c.protocol() != protocolServer:
		return t.Raise(object.ValueError, "SSLContext is not a server context.")
	}
	c.change(func(s *settings) { s.tickets = n })
	return nil
}

// This has no effect: a client's certificate is asked for during the handshake.
//
//taipan:get contextType.post_handshake_auth
func (c *context) postHandshakeAuth() bool { return c.settings.Load().postHandshakeAuth }

//taipan:set contextType.post_handshake_auth
func (c *context) setPostHandshakeAuth(t *Thread, v Value) error {
	on, err := toBool(t, v)
	if err == nil {
		c.change(func(s *settings) { s.postHandshakeAuth = on })
	}
	return err
}

//taipan:get contextType.sni_callback
func (c *context) getSNICallback() Value { return c.sniCallback.Load() }

//taipan:set contextType.sni_callback
func (c *context) setSNICallback(t *Thread, v Value) error {
	switch {
	case v.IsZero():
		return refuseDeletion(t, v)
	case c.protocol() == protocolClient:
		return t.Raise(object.ValueError, "sni_callback cannot be set on TLS_CLIENT context")
	case !v.IsNone() && !v.IsCallable():
		return t.Raise(object.TypeError, "not a callable object")
	}
	c.sniCallback.Store(v)
	return nil
}

//taipan:get contextType._msg_callback
func (*context) messageCallback() Value { return object.None }

//taipan:set contextType._msg_callback
func (*context) setMessageCallback(t *Thread, v Value) error {
	if v == object.None {
		return nil
	}
	return t.Raise(object.NotImplementedError, "message callbacks are not supported")
}

//taipan:get contextType.keylog_filename
func (c *context) getKeyLog() Value { return c.keyLogName.Load() }

//taipan:set contextType.keylog_filename
func (c *context) setKeyLog(t *Thread, v Value) error {
	if err := refuseDeletion(t, v); err != nil {
		return err
	}
	var file *os.File // closed by the collector, since connections may outlive the setting
	if !v.IsNone() {
		name, err := oscall.ToName(t, v)
		if err != nil {
			return err
		}
		t.Blocking(func() {
			if file, err = os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err != nil {
				return
			}
			if info, _ := file.Stat(); info != nil && info.Size() == 0 {
				_, err = file.WriteString("# TLS secrets log file, generated by taipan\n")
			}
		})
		if err != nil {
			return t.RaiseOS(err, v)
		}
	}
	c.change(func(s *settings) { s.keyLog = file })
	c.keyLogName.Store(v)
	return nil
}
