// Prints, as tables of JSON, what one Kubernetes release accepts: documents' fields, flags, gates and admission plugins.
package main

import (
	"encoding/json"
	goflag "flag"
	"os"
	"reflect"
	"strings"

	"github.com/spf13/pflag"
	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	must "k8s.io/apimachinery/pkg/util/runtime"
	quota "k8s.io/apiserver/pkg/admission/plugin/resourcequota/apis/resourcequota/v1"
	webhook "k8s.io/apiserver/pkg/admission/plugin/webhook/config/apis/webhookadmission/v1"
	apiserverconfig "k8s.io/apiserver/pkg/apis/apiserver/install"
	audit "k8s.io/apiserver/pkg/apis/audit/v1"
	"k8s.io/apiserver/pkg/util/feature"
	cliflag "k8s.io/component-base/cli/flag"
	logs "k8s.io/component-base/logs/api/v1"
	_ "k8s.io/component-base/logs/json/register"
	metrics "k8s.io/component-base/metrics/features"
	proxyconfig "k8s.io/kube-proxy/config/v1alpha1"
	schedulerconfig "k8s.io/kube-scheduler/config/v1"
	kubeletconfig "k8s.io/kubelet/config/v1beta1"
	apiserver "k8s.io/kubernetes/cmd/kube-apiserver/app/options"
	controllers "k8s.io/kubernetes/cmd/kube-controller-manager/app/options"
	scheduler "k8s.io/kubernetes/cmd/kube-scheduler/app/options"
	kubelet "k8s.io/kubernetes/cmd/kubelet/app/options"
	admission "k8s.io/kubernetes/pkg/kubeapiserver/options"
	rates "k8s.io/kubernetes/plugin/pkg/admission/eventratelimit/apis/eventratelimit/v1alpha1"
	"k8s.io/kubernetes/plugin/pkg/admission/imagepolicy"
	tolerations "k8s.io/kubernetes/plugin/pkg/admission/podtolerationrestriction/apis/podtolerationrestriction/v1alpha1"
	security "k8s.io/pod-security-admission/admission/api/v1"
)

type table = map[string]string

var tables = map[string]table{"apiVersions": {}, "featureGates": {}, "admissionPlugins": {}}

// The Go type behind each table of fields.
var named = map[string]reflect.Type{}

// Types that read themselves from JSON. Any other that does may hold anything.
var scalars = table{
	"Duration": "duration", "Quantity": "quantity", "QuantityValue": "quantity",
	"IntOrString": "scalar", "TimeOrMetaDuration": "scalar", "Time": "string",
}

func describe(t reflect.Type) string {
	if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		if scalar, found := scalars[t.Name()]; found {
			return scalar
		}
		return "any"
	}
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem())
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return "string"
		}
		return "[]" + describe(t.Elem())
	case reflect.Map:
		return "{}" + describe(t.Elem())
	case reflect.Struct:
		return describeStruct(t.Name(), t)
	case reflect.String:
		return "string"
	case reflect.Bool:
		return "boolean"
	case reflect.Float32, reflect.Float64:
		return "number"
	case reflect.Interface:
		return "any"
	}
	return t.Kind().String()
}

func describeStruct(name string, t reflect.Type) string {
	if earlier, found := named[name]; !found {
		named[name], tables[name] = t, table{}
		addFields(tables[name], t)
	} else if earlier != t {
		panic(name + " is in both " + earlier.PkgPath() + " and " + t.PkgPath())
	}
	return name
}

func addFields(fields table, t reflect.Type) {
	for index := range t.NumField() {
		field := t.Field(index)
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case name == "-" || !field.IsExported():
		case name == "" && field.Anonymous:
			addFields(fields, field.Type)
		case name == "":
			fields[strings.ToLower(field.Name[:1])+field.Name[1:]] = describe(field.Type)
		case field.Tag.Get("patchMergeKey") != "":
			fields[name] = "[" + field.Tag.Get("patchMergeKey") + "]" + describe(field.Type.Elem())
		default:
			fields[name] = describe(field.Type)
		}
	}
}

// Describes a kind in the most stable version that this release has.
func addDocument(scheme *runtime.Scheme, name, group, kind string) {
	for _, version := range []string{"v1", "v1beta1", "v1alpha1"} {
		groupVersion := schema.GroupVersion{Group: group, Version: version}
		if t, found := scheme.KnownTypes(groupVersion)[kind]; found {
			tables["apiVersions"][describeStruct(name, t)] = groupVersion.String()
			return
		}
	}
	panic("no version of " + group + " has " + kind)
}

func addDocuments() {
	scheme := runtime.NewScheme()
	apiserverconfig.Install(scheme)
	builder := runtime.NewSchemeBuilder(
		core.AddToScheme, audit.AddToScheme, kubeletconfig.AddToScheme, proxyconfig.AddToScheme,
		schedulerconfig.AddToScheme, security.AddToScheme, rates.AddToScheme, quota.AddToScheme,
		tolerations.AddToScheme, webhook.AddToScheme,
	)
	must.Must(builder.AddToScheme(scheme))
	for kind, group := range map[string]string{
		"Pod": core.GroupName, "KubeletConfiguration": kubeletconfig.GroupName,
		"KubeProxyConfiguration": proxyconfig.GroupName, "KubeSchedulerConfiguration": schedulerconfig.GroupName,
		"AuthenticationConfiguration": webhook.GroupName, "AuthorizationConfiguration": webhook.GroupName,
		"WebhookAdmissionConfiguration": webhook.GroupName, "ResourceQuotaConfiguration": quota.GroupName,
		"PodSecurityConfiguration": security.GroupName,
	} {
		addDocument(scheme, kind, group, kind)
	}
	addDocument(scheme, "AuditPolicy", audit.GroupName, "Policy")
	addDocument(scheme, "EventRateLimitConfiguration", rates.GroupName, "Configuration")
	addDocument(scheme, "PodTolerationRestrictionConfiguration", tolerations.GroupName, "Configuration")
	describeStruct("ImagePolicyWebhookConfiguration", reflect.TypeFor[imagepolicy.AdmissionConfig]())
	for kind := range scheme.KnownTypes(schedulerconfig.SchemeGroupVersion) {
		if strings.HasSuffix(kind, "Args") {
			addDocument(scheme, kind, schedulerconfig.GroupName, kind)
		}
	}
}

func addFlags(component string, sets cliflag.NamedFlagSets) {
	flags := table{}
	for _, set := range sets.FlagSets {
		set.VisitAll(func(flag *pflag.Flag) { flags[strings.ReplaceAll(flag.Name, "_", "-")] = flag.Value.Type() })
	}
	delete(flags, "version")
	tables["flags/"+component] = flags
}

func apiServerFlags() cliflag.NamedFlagSets {
	sets := apiserver.NewServerRunOptions().Flags()
	// Up to 1.33, an admission plugin registers its flags globally.
	goflag.VisitAll(func(flag *goflag.Flag) {
		if strings.HasSuffix(flag.Name, "-toleration-seconds") {
			sets.FlagSet("global").AddGoFlag(flag)
		}
	})
	return sets
}

func kubeletFlags() (sets cliflag.NamedFlagSets) {
	config, err := kubelet.NewKubeletConfiguration()
	must.Must(err)
	kubelet.NewKubeletFlags().AddFlags(sets.FlagSet("kubelet"))
	kubelet.AddKubeletConfigFlags(sets.FlagSet("kubelet"), config)
	kubelet.AddGlobalFlags(sets.FlagSet("kubelet"))
	return sets
}

func main() {
	must.Must(logs.AddFeatureGates(feature.DefaultMutableFeatureGate))
	must.Must(metrics.AddFeatureGates(feature.DefaultMutableFeatureGate))
	for gate := range feature.DefaultMutableFeatureGate.GetAll() {
		tables["featureGates"][string(gate)] = "boolean"
	}
	for _, plugin := range admission.AllOrderedPlugins {
		tables["admissionPlugins"][plugin] = "plugin"
	}
	addDocuments()

	controllerOptions, err := controllers.NewKubeControllerManagerOptions()
	must.Must(err)
	// First, as it changes a gate's default, which no component may do once the gates have a flag.
	addFlags("kube-controller-manager", controllerOptions.Flags(nil, nil, nil))
	addFlags("kube-apiserver", apiServerFlags())
	addFlags("kube-scheduler", *scheduler.NewOptions().Flags)
	addFlags("kubelet", kubeletFlags())
	must.Must(json.NewEncoder(os.Stdout).Encode(tables))
}
