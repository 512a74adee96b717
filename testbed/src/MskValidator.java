import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.UnsupportedCallbackException;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerToken;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallback;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.signer.Aws4Signer;
import software.amazon.awssdk.auth.signer.params.Aws4PresignerParams;
import software.amazon.awssdk.http.SdkHttpFullRequest;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.regions.Region;
import software.amazon.msk.auth.iam.IAMOAuthBearerToken;

/** Takes a token only if AWS's SDK signs the very same URL. AWS does not publish the broker's side. */
public class MskValidator implements AuthenticateCallbackHandler {
    private static final String HOST = "kafka.eu-west-1.amazonaws.com";

    private record Admin(String value, long lifetimeMs, Long startTimeMs) implements OAuthBearerToken {
        public Set<String> scope() {
            return Set.of();
        }

        public String principalName() {
            return "admin";
        }
    }

    public void handle(Callback[] callbacks) throws UnsupportedCallbackException {
        for (Callback callback : callbacks) {
            if (!(callback instanceof OAuthBearerValidatorCallback login)) {
                throw new UnsupportedCallbackException(callback);
            }
            try {
                login.token(validate(login.tokenValue()));
            } catch (Exception refused) {
                login.error("invalid_token", null, null);
            }
        }
    }

    private static Admin validate(String value) throws Exception {
        IAMOAuthBearerToken token = new IAMOAuthBearerToken(value);
        URI url = URI.create(new String(Base64.getUrlDecoder().decode(value), StandardCharsets.UTF_8));
        SdkHttpFullRequest given = get(url).removeQueryParameter("User-Agent").build();
        String keyId = given.firstMatchingRawQueryParameter("X-Amz-Credential").orElseThrow().split("/")[0];
        Instant signedAt = Instant.ofEpochMilli(token.startTimeMs());
        SdkHttpFullRequest expected = Aws4Signer.create().presign(
            get(URI.create("https://" + HOST + "/")).putRawQueryParameter("Action", "kafka-cluster:Connect").build(),
            Aws4PresignerParams.builder()
                .awsCredentials(keys(keyId))
                .signingName("kafka-cluster")
                .signingRegion(Region.EU_WEST_1)
                .signingClockOverride(Clock.fixed(signedAt, ZoneOffset.UTC))
                .expirationTime(signedAt.plusSeconds(900))
                .build());
        boolean isSame = given.host().equals(HOST) && given.rawQueryParameters().equals(expected.rawQueryParameters());
        if (!isSame || value.contains("=") || token.lifetimeMs() < System.currentTimeMillis()) {
            throw new SecurityException();
        }
        return new Admin(value, token.lifetimeMs(), token.startTimeMs());
    }

    private static SdkHttpFullRequest.Builder get(URI url) {
        return SdkHttpFullRequest.builder().method(SdkHttpMethod.GET).uri(url);
    }

    private static AwsCredentials keys(String id) throws Exception {
        try (var file = MskValidator.class.getResourceAsStream(id)) {
            String[] lines = new String(file.readAllBytes(), StandardCharsets.UTF_8).split("\n");
            return lines.length == 1
                ? AwsBasicCredentials.create(id, lines[0])
                : AwsSessionCredentials.create(id, lines[0], lines[1]);
        }
    }

    public void configure(Map<String, ?> configs, String mechanism, List<AppConfigurationEntry> entries) {}

    public void close() {}
}
