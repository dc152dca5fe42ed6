package config

// Fleet makes the daemon a worker on a NATS server. With no URL it is none.
type Fleet struct {
	URL       string   `yaml:"url"`
	Name      string   `yaml:"name"`
	Labels    []string `yaml:"labels"`
	Allow     []string `yaml:"allow"`
	Operators []string `yaml:"operators"`
	// Sandbox refuses every remote task that is not in one.
	Sandbox bool `yaml:"sandbox"`
	// The rest are files.
	Creds string `yaml:"creds"`
	CA    string `yaml:"ca"`
	Cert  string `yaml:"cert"`
	Key   string `yaml:"key"`
}

// Over returns f, with what it leaves out taken from others.
func (f Fleet) Over(others Fleet) Fleet {
	for own, other := range map[*string]string{&f.URL: others.URL, &f.Name: others.Name, &f.Creds: others.Creds, &f.CA: others.CA, &f.Cert: others.Cert, &f.Key: others.Key} {
		if *own == "" {
			*own = other
		}
	}
	for own, other := range map[*[]string][]string{&f.Labels: others.Labels, &f.Allow: others.Allow, &f.Operators: others.Operators} {
		if *own == nil {
			*own = other
		}
	}
	f.Sandbox = f.Sandbox || others.Sandbox
	return f
}
